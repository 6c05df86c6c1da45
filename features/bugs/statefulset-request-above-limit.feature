@bug:website-42084 @bug:k8s-131790
Feature: A stateful set whose pods would be invalid is refused
  On 1.25.3, the reporter applied workloads whose memory request was above their limit. A deployment was refused at
  once, but a stateful set was accepted, although no pod can be made from it. It should be refused in the same way. It
  is accepted from 1.17 to 1.33, and refused on 1.34. That release began to validate the pod template of a new stateful
  set, which is very likely the cure, though its release note does not mention this report.

  @broken-in:<1.34
  Scenario: A template that requests 2Gi under a limit of 1Gi is refused
    When I create a stateful set "w" of 1 pod with requests memory=2Gi and limits memory=1Gi
    Then the request is refused with "must be less than or equal to memory limit"
    But with the bug it fails with "The request was accepted"
