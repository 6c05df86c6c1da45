@bug:k8s-13787 @bug:k8s-13680 @bug:k8s-13800
Feature: A pod above the limit-to-request ratio is refused
  In 2015 a limit range allowed a CPU limit of at most 5 times the request, yet a pod with a request of 100m and a limit
  of 1 was created. The check mixed up its units and compared the pod's ratio of 10 with 5000. The pod should be
  refused. A first patch would have rounded a maximum of 1.5 up to 2; the fix merged in its place does not. Every
  release tested, from 1.17 to 1.34, has it.

  Scenario: A limit of 1 CPU on a request of 100m is over a ratio of 5
    Given a limit range "limits" with:
      | type      | resource | max ratio |
      | Container | cpu      | 5         |
    When I create a pod "p" with requests cpu=100m and limits cpu=1
    Then the request is refused with "cpu max limit to request ratio per Container is 5, but provided ratio is 10"

  Scenario: A ratio of 1.5 is not rounded up to 2
    Given a limit range "limits" with:
      | type      | resource | max ratio |
      | Container | cpu      | 1.5       |
    When I create a pod "at" with requests cpu=100m and limits cpu=150m
    Then the request is accepted
    When I create a pod "over" with requests cpu=100m and limits cpu=160m
    Then the request is refused with "cpu max limit to request ratio per Container is 1.5, but provided ratio is 1.6"
