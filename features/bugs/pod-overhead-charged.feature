@bug:k8s-99577 @bug:k8s-99600
Feature: The overhead of a runtime class is charged
  A runtime class can add a fixed overhead to each of its pods. The reporter ran a pod of 2Gi with an overhead of 200Mi.
  The node counted 2248Mi but the quota only 2Gi, so a quota of 4Gi admitted a second pod that did not fit. The quota
  should charge the overhead too. The fault shows from 1.17 to 1.20, and is fixed in 1.21.

  @gate:PodOverhead @broken-in:<1.21
  Scenario: Two pods of 500m with an overhead of 250m do not fit into 1 CPU
    Given a runtime class "sandbox" with an overhead of cpu=250m
    And a quota "q" of requests.cpu=1
    And a pod "one" with requests cpu=500m and runtime class "sandbox"
    When I create a pod "two" with requests cpu=500m and runtime class "sandbox"
    Then the request is refused with "requested: requests.cpu=750m, used: requests.cpu=750m, limited: requests.cpu=1"
    But with the bug it fails with "The request was accepted"
    And quota "q" has used requests.cpu=750m
