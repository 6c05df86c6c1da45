@smoke @bug:k8s-24351 @bug:k8s-24352 @bug:rhbz-1327532
Feature: A pod that is older than a policy stays editable
  On OpenShift 1.1.6, the reporter added a limit range, and later a quota, to a project whose running pod had no
  resources. Under either, the pod took neither a label nor a deadline. Both edits should be accepted, since they leave
  its resources alone. That was fixed, but part of it is back: on Kubernetes 1.33 and 1.34, the quota refuses a first
  deadline with "must specify". With in-place resize on, 1.29 to 1.31 refuse the label too.

  Background:
    Given a replication controller "database" of 1 pod with no resources
    And the next pod of "database" is called "old"
    And the node reports pod "old" as Running

  Scenario: With no policy, the pod takes a label and a deadline
    When I label pod "old" with "new=abc"
    Then the request is accepted
    When I set the deadline of pod "old" to 21600 seconds
    Then the request is accepted

  Rule: A limit range is added

    Background:
      Given a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |

    Scenario: Under the limit range, the older pod takes a label
      When I label pod "old" with "new=abc"
      Then the request is accepted
      And pod "old" has no resources

    Scenario: Under the limit range, the older pod takes a deadline, and then a lower one
      When I set the deadline of pod "old" to 21600 seconds
      Then the request is accepted
      When I set the deadline of pod "old" to 600 seconds
      Then the request is accepted
      And pod "old" has no resources

    Scenario: Under the limit range and the quota, a new pod gets the defaults and takes both edits
      Given a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      When I scale replication controller "database" to 2 pods
      And the next pod of "database" is called "new"
      Then pod "new" has requests cpu=100m, memory=100Mi and limits cpu=100m, memory=100Mi
      When I label pod "new" with "new=abc"
      Then the request is accepted
      When I set the deadline of pod "new" to 21600 seconds
      Then the request is accepted

    Scenario: Under the limit range alone, a new pod gets the defaults and takes both edits
      When I scale replication controller "database" to 2 pods
      And the next pod of "database" is called "new"
      Then pod "new" has requests cpu=100m, memory=100Mi and limits cpu=100m, memory=100Mi
      When I label pod "new" with "new=abc"
      Then the request is accepted
      When I set the deadline of pod "new" to 21600 seconds
      Then the request is accepted

    @needs:impersonation
    Scenario: Under the limit range, an ordinary user gives the older pod a label and a deadline
      Given I act as the project admin
      When I label pod "old" with "new=abc"
      Then the request is accepted
      When I set the deadline of pod "old" to 21600 seconds
      Then the request is accepted

    Scenario: Under the limit range, the workload stays editable
      When I label replication controller "database" with "new=abc"
      Then the request is accepted

  Rule: The limit range is deleted, and a quota is added

    Background:
      Given a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |
      And I delete limit range "limits"
      And a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |

    Scenario: Under the quota, the older pod takes a label
      When I label pod "old" with "new=abc"
      Then the request is accepted

    @broken-in:>=1.33
    Scenario: Under the quota, the older pod takes a deadline
      When I set the deadline of pod "old" to 21600 seconds
      Then the request is accepted
      But with the bug it fails with "failed quota: quota: must specify cpu,memory"

    @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
    Scenario: Under the quota and with in-place resize on, the older pod takes a label
      When I label pod "old" with "new=abc"
      Then the request is accepted
      But with the bug it fails with "failed quota: quota: must specify cpu,memory"

    Scenario: Under the quota, the workload stays editable
      When I label replication controller "database" with "new=abc"
      Then the request is accepted

    Scenario: Under the quota alone, a new pod must state its resources
      When I scale replication controller "database" to 2 pods
      Then replication controller "database" has a Warning event "FailedCreate" containing "must specify cpu,memory"
      And the project holds 1 pod

  Rule: The pod is outside the quota's reach, or stays where it is

    Scenario: Under the quota, an older pod that has a deadline takes a lower one
      Given a running pod "timed" with a deadline of 21600 seconds
      And a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      When I set the deadline of pod "timed" to 600 seconds
      Then the request is accepted

    @needs:impersonation
    Scenario: Under the quota, an ordinary user changes a label that the older pod has
      When I label pod "old" with "tier=front"
      Then the request is accepted
      Given a quota "quota" of cpu=1, memory=750Mi, pods=10
      And I act as the project admin
      When I label pod "old" with "tier=back"
      Then the request is accepted
      And pod "old" has:
        """
        metadata: {labels: {tier: back}}
        """

    Scenario: A quota scoped NotBestEffort ignores the older pod
      Given a quota "quota" of cpu=1, memory=750Mi, pods=10 scoped to NotBestEffort
      When I label pod "old" with "new=abc"
      Then the request is accepted
      When I set the deadline of pod "old" to 21600 seconds
      Then the request is accepted
      And quota "quota" has used pods=0

  @needs:deployment-configs
  Rule: OpenShift, where the older pod is a deployment config's

    Background:
      Given a deployment config "mysql" with no resources whose deployer has no resources
      And rollout 1 of deployment config "mysql" completes
      And the next pod of "mysql-1" is called "deployed"
      And the node reports pod "deployed" as Running

    Scenario: OpenShift: under the limit range, the pod takes both edits and its deployment config a label
      Given a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |
      When I label pod "deployed" with "new=abc"
      Then the request is accepted
      When I set the deadline of pod "deployed" to 21600 seconds
      Then the request is accepted
      When I label deployment config "mysql" with "new=abc"
      Then the request is accepted

    Scenario: OpenShift: under the quota, the pod and its deployment config take a label
      Given a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      When I label pod "deployed" with "new=abc"
      Then the request is accepted
      When I label deployment config "mysql" with "new=abc"
      Then the request is accepted
