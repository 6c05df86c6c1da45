@since:1.27 @gate:InPlacePodVerticalScaling
Feature: A pod that is older than a policy can be resized
  A pod asks for CPU alone, and a policy on memory comes later. Lowering the pod's CPU should be accepted, and should
  change nothing else. Admission treats a resize like a new pod: a quota or a limit range refuses it for the memory that
  it does not state, and a limit range with defaults adds a memory request that nobody asked for. Found by `quotaspec
  explore`. No upstream report of these is known, and each may be by design.

  Background:
    Given a running pod "old" with requests cpu=500m

  @broken-in:>=1.27 @cause:harmless-edit/pod-resize/must-specify
  Scenario: It shrinks under a quota on memory
    Given a quota "q" of requests.memory=1Gi
    When I resize container "app" of pod "old" to requests cpu=100m
    Then the request is accepted
    But with the bug it fails with "failed quota: q: must specify requests.memory"

  @broken-in:>=1.32 @cause:harmless-edit/pod-resize/limit-range
  Scenario: It shrinks under a limit range on memory
    Given a limit range "limits" with:
      | type | resource | max |
      | Pod  | memory   | 1Gi |
    When I resize container "app" of pod "old" to requests cpu=100m
    Then the request is accepted
    But with the bug it fails with "maximum memory usage per Pod is 1Gi"

  @broken-in:>=1.32 @cause:narrow-edit/pod-resize @timeout:3
  Scenario: It gets no default that the resize did not name
    Given a limit range "limits" with:
      | type      | resource | default request |
      | Container | memory   | 256Mi           |
    When I resize container "app" of pod "old" to requests cpu=100m
    Then pod "old" has requests cpu=100m
    But with the bug it fails with "requests.memory (absent) 256Mi"
