@bug:k8s-24351
Feature: A pod that is older than both policies stays editable
  In 2016, adding a limit range froze the pods that had been created without resources. Each edit had the defaults
  merged in, and was then refused for changing the pod's resources. A new policy should leave existing pods editable.
  Quotas stopped checking ordinary pod edits in 2016, and limit ranges in 2018. The two edits here are accepted on every
  release tested, from 1.17 to 1.34. For one that is refused again, see older-pod-deadline-refused-again.feature.

  Scenario: It takes a deadline under a limit range, and then a label under a quota too
    Given a pod "p" with no resources
    And a limit range "lr" with:
      | type      | resource | min  | default |
      | Container | cpu      | 100m | 500m    |
    When I set the deadline of pod "p" to 600 seconds
    Then the request is accepted
    Given a quota "q" of requests.cpu=1
    When I label pod "p" with "touched=yes"
    Then the request is accepted
