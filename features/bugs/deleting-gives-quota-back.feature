@bug:k8s-63981 @bug:k8s-65107
Feature: A deleted pod does not keep its charge

  @covers:I7
  Scenario: Deleting the pod that filled the quota makes room for another
    Given a quota "q" of requests.cpu=1
    And a pod "one" with requests cpu=1
    When I delete pod "one"
    Then quota "q" has used requests.cpu=0
    When I create a pod "two" with requests cpu=1
    Then the request is accepted
