@bug:k8s-45213
Feature: A job that a quota held back starts once there is room
  In 2017 a reporter started several jobs of 200M under a memory quota of 400M. Two ran. The others were refused a
  pod, and went on waiting long after the first two had finished. The thread points to the job controller, which did
  not try again after a refusal. A waiting job should get its pod once there is room. The report is closed, and every
  release tested, from 1.17 to 1.34, retries after a delay.

  # The job controller backs off before it tries again.
  @timeout:40
  Scenario: The third job gets its pod when the first has finished
    Given a quota "q" of limits.memory=400M
    And a job "first" of 1 pod with limits memory=200M
    And the next pod of "first" is called "worker"
    And a job "second" of 1 pod with limits memory=200M
    And the next pod of "second" is called "other"
    When I create a job "third" of 1 pod with limits memory=200M
    Then job "third" has a Warning event "FailedCreate" containing "exceeded quota: q"
    When the node reports pod "worker" as Succeeded
    Then job "third" has:
      """
      status: {active: 1}
      """
