Feature: CPU, memory and the other resources of pods
  A quota charges each pod its requests and limits, and refuses a pod that does not fit. A refused pod costs
  nothing, and one that has finished or been deleted gives its resources back.

  @conformance @covers:K4 @covers:OCP-11779
  Scenario: A pod is charged, keeps its size, blocks what does not fit, and is released
    Given a quota "q" of pods=5, cpu=1, memory=500Mi, ephemeral-storage=50Gi, requests.example.com/dongle=3
    When I create a pod "p" with requests cpu=500m, memory=252Mi, ephemeral-storage=30Gi and limits example.com/dongle=2
    Then quota "q" has used pods=1, cpu=500m, memory=252Mi, ephemeral-storage=30Gi, requests.example.com/dongle=2
    When I create a pod "more-cpu" with requests cpu=600m, memory=100Mi
    Then the request is refused with "requested: cpu=600m"
    When I create a pod "more-dongles" with requests cpu=100m, memory=100Mi and limits example.com/dongle=2
    Then the request is refused with "requested: requests.example.com/dongle=2"
    When I patch pod "p" with:
      """
      spec:
        containers:
          - name: app
            resources: {requests: {ephemeral-storage: 10Gi}}
      """
    Then the request is refused
    When I delete pod "p"
    Then quota "q" has used pods=0, cpu=0, memory=0, ephemeral-storage=0, requests.example.com/dongle=0

  @covers:I8 @covers:I10
  Scenario Outline: <key> is charged up to its limit and no further
    Given a quota "q" of <key>=<hard>
    When I create a pod "fits" with <pod>
    Then quota "q" has used <key>=<hard>
    When I create a pod "over" with <pod>
    Then the request is refused with "requested: <key>=<hard>, used: <key>=<hard>, limited: <key>=<hard>"

    Examples:
      | key                        | hard  | pod                                       |
      | requests.cpu               | 200m  | requests cpu=200m and limits cpu=1        |
      | limits.cpu                 | 1     | requests cpu=200m and limits cpu=1        |
      | requests.memory            | 256Mi | requests memory=256Mi and limits memory=1Gi |
      | limits.memory              | 1Gi   | requests memory=256Mi and limits memory=1Gi |
      | requests.ephemeral-storage | 1Gi   | requests ephemeral-storage=1Gi            |
      | hugepages-2Mi              | 4Mi   | limits hugepages-2Mi=4Mi, memory=64Mi     |

  Scenario Outline: A pod with <pod> is charged requests of <requested>
    Given a quota "q" of cpu=30, memory=16Gi
    When I create a pod "p" with <pod>
    Then quota "q" has used <requested>

    @covers:OCP-11754 @covers:OCP-12049 @covers:OCP-12145
    Examples:
      | pod                                                               | requested              |
      | requests cpu=100m, memory=100Mi                                   | cpu=100m, memory=100Mi |
      | limits cpu=500m, memory=512Mi                                     | cpu=500m, memory=512Mi |
      | requests cpu=200m, memory=256Mi and limits cpu=500m, memory=512Mi | cpu=200m, memory=256Mi |

  Scenario Outline: A pod that <fault> is refused, and nothing is charged
    Given a quota "q" of cpu=1, memory=1Gi
    When I create a pod "p" with <pod>
    Then the request is refused with "<reason>"
    And quota "q" has used cpu=0, memory=0

    @covers:OCP-12292 @covers:I9
    Examples: Something is left out
      | fault                     | pod               | reason                  |
      | states no resources       | no resources      | must specify cpu,memory |
      | states CPU but not memory | requests cpu=100m | must specify memory     |

    @covers:OCP-12256 @covers:OCP-12206
    Examples: Something is too large
      | fault                        | pod                                               | reason                                  |
      | requests more than its limit | requests cpu=600m, memory=1Mi and limits cpu=500m | must be less than or equal to cpu limit |
      | would exceed the quota       | requests cpu=500m, memory=2Gi                     | requested: memory=2Gi                   |

  Scenario: A pod's containers are summed
    Given a quota "q" of requests.cpu=2, limits.cpu=4
    When I create a pod "p" with limits cpu=1 and a container "helper" with requests cpu=250m and limits cpu=500m
    Then quota "q" has used requests.cpu=1250m, limits.cpu=1500m

  @covers:OCP-11927
  Scenario: A pod that no node could hold is charged all the same
    Given a quota "q" of cpu=2000, memory=100Ti
    When I create a pod "giant" with requests cpu=1000, memory=50Ti
    Then quota "q" has used cpu=1000, memory=50Ti

  @covers:I11 @covers:OCP-10945
  Scenario Outline: A pod that has <phase> releases its resources, but still counts as an object
    Given a quota "q" of pods=5, count/pods=5, cpu=1
    And a running pod "p" with requests cpu=500m
    When the node reports pod "p" as <phase>
    Then quota "q" has used pods=0, cpu=0, count/pods=1

    Examples:
      | phase     |
      | Succeeded |
      | Failed    |

  Scenario: The defaults of a limit range satisfy a quota, and are charged
    Given a quota "q" of requests.cpu=1, limits.cpu=2
    And a limit range "defaults" with:
      | type      | resource | default | default request |
      | Container | cpu      | 400m    | 100m            |
    When I create a pod "p" with no resources
    Then the request is accepted
    And quota "q" has used requests.cpu=100m, limits.cpu=400m
