@bug:k8s-63981 @bug:k8s-65107
Feature: A deleted pod does not keep its charge
  In 2018 a reporter created and deleted a pod of 50Mi again and again under a quota of 400Mi, until the quota refused
  it. Another, on 1.9.1, saw 3 pods counted while 1 existed; that lasted for hours, until the controller manager was
  restarted. Deleting a pod should free its share promptly. Both reports are closed, and every release tested, from 1.17
  to 1.34, does so. Which change cured it is not known.

  @covers:I7
  Scenario: Deleting the pod that filled the quota makes room for another
    Given a quota "q" of requests.cpu=1
    And a pod "one" with requests cpu=1
    When I delete pod "one"
    Then quota "q" has used requests.cpu=0
    When I create a pod "two" with requests cpu=1
    Then the request is accepted
