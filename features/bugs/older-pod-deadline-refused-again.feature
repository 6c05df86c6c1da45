@bug:rhbz-1327532 @bug:k8s-24351 @bug:k8s-130060
Feature: A pod that is older than a CPU quota takes a deadline
  No upstream report of this regression is known. It came together with the check on deadlines that move a pod
  between scopes; that this check causes it is an inference.

  @broken-in:>=1.33
  Scenario: A pod with no resources takes a deadline under a CPU quota
    Given a pod "p" with no resources
    And a quota "q" of requests.cpu=1
    When I set the deadline of pod "p" to 600 seconds
    Then the request is accepted
