@bug:k8s-92529 @bug:k8s-29588
Feature: Init containers are not summed
  A pod is charged its largest init container or the sum of its other containers, whichever is more.

  Scenario: Init containers of 700m and 600m before two of 200m make 700m
    Given a quota "q" of requests.cpu=5
    When I create a pod "p" with requests cpu=200m and a container "helper" with requests cpu=200m and an init container "first" with requests cpu=700m and an init container "second" with requests cpu=600m
    Then quota "q" has used requests.cpu=700m
