@smoke @bug:rhbz-1338679
Feature: A controller that is refused a pod says why
  On an alpha of OpenShift Origin 1.3, the reporter started a rollout whose deployer pod had limits of 1400m and 1500Mi,
  under maximums of 500m and 750Mi. No deployer pod appeared, and no event said why. The deployment config should get a
  Warning event with the reason for the refusal. This regression was fixed in Origin 1.3. The Kubernetes scenarios ask
  the same of the built-in controllers.

  @needs:deployment-configs
  Rule: OpenShift, with a deployer that is too large

    Background:
      Given a deployment config "hooks" with limits cpu=400m, memory=200Mi whose deployer has limits cpu=1400m, memory=1500Mi
      And rollout 1 of deployment config "hooks" completes
      And a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      And a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |

    Scenario: OpenShift: the deployment config gets an event with the four maximums
      When I start a rollout of deployment config "hooks"
      Then deployment config "hooks" has a Warning event "FailedCreate" containing "Error creating deployer pod: pods "hooks-2-deploy" is forbidden"
      And deployment config "hooks" has a Warning event "FailedCreate" for just these reasons:
        | reason                                                           |
        | maximum cpu usage per Pod is 500m, but limit is 1400m            |
        | maximum memory usage per Pod is 750Mi, but limit is 1500Mi       |
        | maximum cpu usage per Container is 500m, but limit is 1400m      |
        | maximum memory usage per Container is 750Mi, but limit is 1500Mi |
      And pod "hooks-2-deploy" does not exist
      When I run "oc get events"
      Then the command prints "Error creating deployer pod: pods "hooks-2-deploy" is forbidden"

    @slow @timeout:300
    Scenario: OpenShift: the controller says when it stops retrying
      When I start a rollout of deployment config "hooks"
      Then deployment config "hooks" has a Warning event "FailedRetry" containing "hooks-2"
      And deployment config "hooks" has a Warning event "FailedRetry" containing "maximum cpu usage per Pod is 500m, but limit is 1400m"
      And deployment config "hooks" has a Warning event "FailedRetry" containing "maximum memory usage per Pod is 750Mi, but limit is 1500Mi"

  @needs:deployment-configs
  Rule: OpenShift, with a deployer that has no resources

    @covers:OCP-10751 @covers:OCP-10033
    Scenario: OpenShift: under the quota alone, the event says what must be specified
      Given a deployment config "hooks" with limits cpu=400m, memory=200Mi whose deployer has no resources
      And rollout 1 of deployment config "hooks" completes
      And a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      When I start a rollout of deployment config "hooks"
      Then deployment config "hooks" has a Warning event "FailedCreate" containing "must specify cpu,memory"
      And deployment config "hooks" has one Warning event "FailedCreate" that counts the repeats
      When I run "oc describe deploymentconfig hooks"
      Then the command prints "failed quota: quota: must specify cpu,memory"

    @slow @timeout:300
    Scenario: OpenShift: under the quota alone, the controller says why it stops retrying
      Given a deployment config "hooks" with limits cpu=400m, memory=200Mi whose deployer has no resources
      And rollout 1 of deployment config "hooks" completes
      And a quota "quota" of cpu=1, memory=750Mi
      When I start a rollout of deployment config "hooks"
      Then deployment config "hooks" has a Warning event "FailedRetry" containing "must specify cpu,memory"

  @needs:builds.build.openshift.io
  Rule: OpenShift, with a builder pod that is refused

    Scenario: OpenShift: a build that is too large gets an event with the maximum
      Given a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |
      When I create a build "hello" with limits cpu=1400m, memory=1500Mi
      Then build "hello" has a Warning event "FailedCreate" containing "Error creating build pod: pods "hello-build" is forbidden"
      And build "hello" has a Warning event "FailedCreate" containing "maximum cpu usage per Container is 500m, but limit is 1400m"
      And pod "hello-build" does not exist

    Scenario: OpenShift: under the quota alone, a build with no resources is told what it must specify
      Given a quota "quota" of cpu=1, memory=750Mi
      When I create a build "hello" with no resources
      Then build "hello" has a Warning event "FailedCreate" containing "must specify cpu,memory"
      And build "hello" has:
        """
        status: {phase: New, reason: CannotCreateBuildPod}
        """

  Rule: Plain Kubernetes, under the quota and the limit range

    Background:
      Given a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      And a limit range "limits" with:
        | type      | resource | min | max   | default |
        | Pod       | cpu      | 10m | 500m  |         |
        | Pod       | memory   | 5Mi | 750Mi |         |
        | Container | cpu      | 10m | 500m  | 100m    |
        | Container | memory   | 5Mi | 750Mi | 100Mi   |

    Scenario Outline: Kubernetes: a <workload> gets an event with the four maximums
      When I create a <workload> "hooks" of 1 pod with limits cpu=1400m, memory=1500Mi
      Then <workload> "hooks" has a Warning event "FailedCreate" for just these reasons:
        | reason                                                           |
        | maximum cpu usage per Pod is 500m, but limit is 1400m            |
        | maximum memory usage per Pod is 750Mi, but limit is 1500Mi       |
        | maximum cpu usage per Container is 500m, but limit is 1400m      |
        | maximum memory usage per Container is 750Mi, but limit is 1500Mi |
      And the project holds 0 pods

      Examples:
        | workload               |
        | replication controller |
        | stateful set           |
        | job                    |

    Scenario: Kubernetes: kubectl get events says why
      When I create a replication controller "hooks" of 1 pod with limits cpu=1400m, memory=1500Mi
      Then replication controller "hooks" has a Warning event "FailedCreate" containing "Error creating"
      When I run "kubectl get events"
      Then the command prints "maximum cpu usage per Pod is 500m, but limit is 1400m"

    Scenario: Kubernetes: a deployment gets a condition, and its replica set the event
      When I create a deployment "hooks" of 1 pod with limits cpu=1400m, memory=1500Mi
      And the next replica set of "hooks" is called "first"
      Then replica set "first" has a Warning event "FailedCreate" for just these reasons:
        | reason                                                           |
        | maximum cpu usage per Pod is 500m, but limit is 1400m            |
        | maximum memory usage per Pod is 750Mi, but limit is 1500Mi       |
        | maximum cpu usage per Container is 500m, but limit is 1400m      |
        | maximum memory usage per Container is 750Mi, but limit is 1500Mi |
      And deployment "hooks" has:
        """
        status:
          conditions:
            - {type: ReplicaFailure, status: "True", reason: FailedCreate}
        """

  Rule: Plain Kubernetes, under the quota alone

    Scenario Outline: Kubernetes: a <workload> with no resources is told what it must specify
      Given a quota "quota" with:
        | resource               | hard  |
        | cpu                    | 1     |
        | memory                 | 750Mi |
        | pods                   | 10    |
        | services               | 10    |
        | replicationcontrollers | 10    |
        | resourcequotas         | 1     |
      When I create a <workload> "hooks" of 1 pod with no resources
      Then <workload> "hooks" has a Warning event "FailedCreate" containing "failed quota: quota: must specify cpu,memory"

      Examples:
        | workload               |
        | replication controller |
        | stateful set           |
        | job                    |
