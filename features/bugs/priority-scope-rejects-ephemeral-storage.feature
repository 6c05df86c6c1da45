@bug:k8s-102996 @bug:k8s-103041
Feature: A quota on a priority class can limit ephemeral storage
  The documentation listed ephemeral storage among the resources that a quota on a priority class can limit. The
  reporter wrote such a quota, of 200Gi, and it was refused with "unsupported scope applied to resource". It should be
  accepted. A fix was reviewed but never merged, and the report of 2021 was closed for lack of activity. The quota is
  refused on every release tested, from 1.17 to 1.34.

  @broken-in:>=1.17
  Scenario: A quota on ephemeral storage is accepted with a priority class scope
    When I create a quota "q" of requests.ephemeral-storage=1Gi scoped to PriorityClass In high
    Then the request is accepted
    But with the bug it fails with "unsupported scope applied to resource"
