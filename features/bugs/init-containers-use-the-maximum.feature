@bug:k8s-92529 @bug:k8s-29588
Feature: Init containers are not summed
  Init containers run one at a time, before the others. So a pod should be charged its largest init container or the sum
  of its other containers, whichever is more. Quotas got this wrong until a fix in 2016. A report of 2020 said that all
  containers were being added up, which here would make 1700m and not 700m, but its author could not reproduce that.
  Every release tested, from 1.17 to 1.34, charges 700m.

  Scenario: Init containers of 700m and 600m before two of 200m make 700m
    Given a quota "q" of requests.cpu=5
    When I create a pod "p" with requests cpu=200m and a container "helper" with requests cpu=200m and an init container "first" with requests cpu=700m and an init container "second" with requests cpu=600m
    Then quota "q" has used requests.cpu=700m
