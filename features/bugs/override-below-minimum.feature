@smoke @bug:origin-8391 @bug:origin-8775 @bug:rhbz-1331816 @bug:rhbz-1333029 @bug:rhbz-1333079
Feature: A resource override can push requests below the limit range's minimum
  OpenShift Online 3.2 rewrote each pod: the memory request became 60% of the memory limit, the CPU limit 2 cores for
  each GiB of it, and the CPU request 6% of that. The console offered 150 MiB to 1 GiB, yet 200Mi made no pod: its
  requests fell below the minimums of 30m and 150Mi. Any size on offer should work; the smallest that did was 256Mi.
  OpenShift now raises requests to the Container minimum. On plain Kubernetes, a small webhook with the same arithmetic
  stands in for the override.

  @needs:plain-override
  Rule: Plain Kubernetes, behind a webhook that overrides as the report's did

    Background:
      Given the project has opted in to the resource override
      And a limit range "resource-limits" with:
        | type      | resource | min   | max | default | default request |
        | Pod       | cpu      | 30m   | 2   |         |                 |
        | Pod       | memory   | 150Mi | 1Gi |         |                 |
        | Container | cpu      | 30m   | 2   | 1       | 60m             |
        | Container | memory   | 150Mi | 1Gi | 512Mi   | 307Mi           |

    Scenario: Kubernetes: the controller is accepted unchanged, makes no pod, and says why
      When I create a replication controller "hello" of 1 pod with limits memory=200Mi
      Then the request is accepted
      And replication controller "hello" has:
        """
        spec:
          template:
            spec:
              containers:
                - resources: {limits: {memory: 200Mi, cpu: null}, requests: null}
        """
      And replication controller "hello" has a Warning event "FailedCreate" for just these reasons:
        | reason                                                            |
        | minimum cpu usage per Pod is 30m, but request is 23m              |
        | minimum memory usage per Pod is 150Mi, but request is 120Mi       |
        | minimum cpu usage per Container is 30m, but request is 23m        |
        | minimum memory usage per Container is 150Mi, but request is 120Mi |
      And the project holds 0 pods

    Scenario: Kubernetes: a request of 160Mi does not help, and kubectl describe says why
      When I create a replication controller "hello" of 1 pod with requests memory=160Mi and limits memory=200Mi
      Then replication controller "hello" has a Warning event "FailedCreate" containing "minimum memory usage per Container is 150Mi, but request is 120Mi"
      When I run "kubectl describe rc hello"
      Then the command prints "minimum memory usage per Container is 150Mi, but request is 120Mi"

    Scenario: Kubernetes: with no limit given, the pod is created
      When I create a replication controller "hello" of 1 pod with no resources
      And the next pod of "hello" is called "first"
      Then pod "first" has requests cpu=60m, memory=307Mi and limits cpu=1, memory=512Mi

    Scenario: Kubernetes: the smallest memory limit is neither 150Mi nor 250Mi
      Then the smallest memory limit admitted is 256Mi

  @needs:override
  Rule: Either kind of cluster, with minimums for the Pod only

    Background:
      Given the project has opted in to the resource override
      And a limit range "resource-limits" with:
        | type | resource | min   | max |
        | Pod  | cpu      | 30m   | 2   |
        | Pod  | memory   | 150Mi | 1Gi |

    Scenario Outline: Under Pod minimums, <limit> is refused for CPU and memory
      When I create a pod "hello" with limits memory=<limit>
      Then the request is refused for just these reasons:
        | reason                                                         |
        | minimum cpu usage per Pod is 30m, but request is <cpu>         |
        | minimum memory usage per Pod is 150Mi, but request is <memory> |

      Examples:
        | limit | cpu | memory |
        | 200Mi | 23m | 120Mi  |
        | 249Mi | 29m | 149Mi  |

    Scenario Outline: Under Pod minimums, <limit> is refused for CPU alone
      When I create a pod "hello" with limits memory=<limit>
      Then the request is refused for just these reasons:
        | reason                                               |
        | minimum cpu usage per Pod is 30m, but request is 29m |

      Examples:
        | limit |
        | 250Mi |
        | 255Mi |

    Scenario Outline: Under Pod minimums, <limit> is admitted
      When I create a pod "hello" with limits memory=<limit>
      Then the request is accepted
      And pod "hello" has requests cpu=<cpu>, memory=<memory> and limits cpu=<cpu limit>, memory=<limit>

      Examples:
        | limit | cpu limit | cpu | memory |
        | 256Mi | 500m      | 30m | 153Mi  |
        | 512Mi | 1         | 60m | 307Mi  |

    Scenario: Under Pod minimums, a request of 160Mi is overwritten with 120Mi
      When I create a pod "hello" with requests memory=160Mi and limits memory=200Mi
      Then the request is refused with "minimum memory usage per Pod is 150Mi, but request is 120Mi"

    @needs:deployment-configs
    Scenario: OpenShift: under Pod minimums, a deployment config makes no pod, and oc describe rc says why
      When I create a deployment config "hello" with limits memory=200Mi whose deployer has limits memory=512Mi
      And rollout 1 of deployment config "hello" completes
      Then replication controller "hello-1" has a Warning event "FailedCreate" for just these reasons:
        | reason                                                      |
        | minimum cpu usage per Pod is 30m, but request is 23m        |
        | minimum memory usage per Pod is 150Mi, but request is 120Mi |
      When I run "oc describe rc hello-1"
      Then the command prints "minimum memory usage per Pod is 150Mi, but request is 120Mi"

    Scenario: Under Pod minimums, the smallest memory limit is 256Mi
      Then the smallest memory limit admitted is 256Mi

    @broken-in:<1.29
    Scenario: The Pod clause gives a small request in the user's units
      When I create a pod "hello" with limits memory=200Mi
      Then the request is refused in the very words "per Pod is 150Mi, but request is 120Mi"
      But with the bug it fails with "per Pod is 150Mi, but request is 125829120"

  @needs:openshift-override @needs:override
  Rule: OpenShift, with no limit range

    Scenario Outline: OpenShift: the override turns <limit> into requests of <cpu> and <memory>
      Given the project has opted in to the resource override
      When I create a pod "hello" with limits memory=<limit>
      Then pod "hello" has requests cpu=<cpu>, memory=<memory> and limits cpu=<cpu limit>, memory=<limit>

      Examples:
        | limit | cpu limit | cpu | memory |
        | 200Mi | 390m      | 23m | 120Mi  |
        | 249Mi | 486m      | 29m | 149Mi  |
        | 250Mi | 488m      | 29m | 150Mi  |
        | 255Mi | 498m      | 29m | 153Mi  |

  @needs:openshift-override @needs:override
  Rule: OpenShift today, which raises requests to the Container minimum

    Background:
      Given the project has opted in to the resource override
      And a limit range "resource-limits" with:
        | type      | resource | min   | max | default | default request |
        | Pod       | cpu      | 30m   | 2   |         |                 |
        | Pod       | memory   | 150Mi | 1Gi |         |                 |
        | Container | cpu      | 30m   | 2   | 1       | 60m             |
        | Container | memory   | 150Mi | 1Gi | 512Mi   | 307Mi           |

    Scenario: OpenShift: the controller's pod is admitted with the minimums
      When I create a replication controller "hello" of 1 pod with limits memory=200Mi
      Then the project holds 1 pod
      When the next pod of "hello" is called "first"
      Then pod "first" has requests cpu=30m, memory=150Mi and limits cpu=390m, memory=200Mi

    Scenario: OpenShift: a deployment config's pod is admitted with the minimums
      When I create a deployment config "hello" with limits memory=200Mi whose deployer has no resources
      And rollout 1 of deployment config "hello" completes
      Then the project holds 2 pods
      When the next pod of "hello-1" is called "first"
      Then pod "first" has requests cpu=30m, memory=150Mi and limits cpu=390m, memory=200Mi

    Scenario: OpenShift: with no limit given, the pod is created
      When I create a pod "hello" with no resources
      Then pod "hello" has requests cpu=60m, memory=307Mi and limits cpu=1, memory=512Mi

    Scenario Outline: OpenShift: <limit> is outside the range that the console offered
      When I create a pod "hello" with limits memory=<limit>
      Then the request is refused with "<reason>"

      Examples:
        | limit  | reason                                                     |
        | 149Mi  | "150Mi": must be less than or equal to memory limit        |
        | 1025Mi | maximum memory usage per Pod is 1Gi, but limit is 1025Mi   |

    Scenario: OpenShift: the smallest memory limit is the one that the console offered
      Then the smallest memory limit admitted is 150Mi

  Rule: A project that has not opted in

    Background:
      Given a limit range "resource-limits" with:
        | type      | resource | min   | max | default | default request |
        | Pod       | cpu      | 30m   | 2   |         |                 |
        | Pod       | memory   | 150Mi | 1Gi |         |                 |
        | Container | cpu      | 30m   | 2   | 1       | 60m             |
        | Container | memory   | 150Mi | 1Gi | 512Mi   | 307Mi           |

    Scenario: With no override, 200Mi is admitted
      When I create a pod "hello" with limits memory=200Mi
      Then the request is accepted
      And pod "hello" has requests cpu=60m, memory=200Mi and limits cpu=1, memory=200Mi

    @broken-in:<1.29
    Scenario: The Pod clause gives a large limit in the user's units
      When I create a pod "hello" with limits memory=1500Mi
      Then the request is refused in the very words "per Pod is 1Gi, but limit is 1500Mi"
      But with the bug it fails with "per Pod is 1Gi, but limit is 1572864k"
