@bug:rhbz-1327532 @bug:k8s-24351 @bug:k8s-130060
Feature: A pod that is older than a CPU quota takes a deadline
  A pod with no resources is created, and a CPU quota is added later. Giving the pod a deadline is then refused with
  "must specify requests.cpu", as was first reported in 2016. The edit uses no CPU and should be accepted. It is
  accepted from 1.17 to 1.32, and refused again on 1.33 and 1.34. The likely cause, not confirmed, is the check added in
  1.33 for deadlines that move a pod between quota scopes. No upstream report of this regression is known.

  @broken-in:>=1.33 @cause:harmless-edit/pod-deadline/must-specify
  Scenario: A pod with no resources takes a deadline under a CPU quota
    Given a pod "p" with no resources
    And a quota "q" of requests.cpu=1
    When I set the deadline of pod "p" to 600 seconds
    Then the request is accepted
    But with the bug it fails with "failed quota: q: must specify requests.cpu"
