@bug:k8s-13701
Feature: A pod is told of every limit that it breaks
  In 2015 a pod that broke both the CPU and the memory maximum of a limit range was told only of the first. Its owner
  had to correct the CPU and try again to learn about the memory. One refusal should list every rule that the pod
  breaks. That was fixed within days, and holds on every release tested, from 1.17 to 1.34.

  Scenario: Too much CPU and too much memory are both named
    Given a limit range "lr" with:
      | type      | resource | max |
      | Container | cpu      | 1   |
      | Container | memory   | 1Gi |
    When I create a pod "p" with limits cpu=2, memory=2Gi
    Then the request is refused with "[maximum cpu usage per Container is 1, but limit is 2, maximum memory usage per Container is 1Gi, but limit is 2Gi]"
