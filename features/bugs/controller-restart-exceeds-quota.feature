@slow @bug:k8s-51454
Feature: Workloads that are made while the controller manager is stopped stay within the quota
  Under a quota of 2 pods, the reporter made a replication controller of 1 pod, stopped the controller manager, made
  two more, and started it again. Three pods ran, though the third should have been refused. At its start the quota
  controller counts every quota again, just as the waiting pods are made. If it misses one that admission has charged,
  it gives that room out a second time. The report is from 2017, and was closed as stale.

  Few starts show it, so there are many tries, with more pods than the reporter had.

  @own-cluster @tries:60 @timeout:60 @broken-in:>=1.18
  Scenario: Three replication controllers want 31 pods, and get 20
    Given a quota "quota" of pods=20
    And a replication controller "first" of 1 pod with no resources
    And I watch quota "quota"
    When I stop the controller manager
    And I create a replication controller "second" of 15 pods with no resources
    And I create a replication controller "third" of 15 pods with no resources
    Then the project holds 1 pod
    When I start the controller manager
    Then quota "quota" was never exceeded
    But with the bug it fails with "pods was exceeded"
    And the project holds 20 pods
