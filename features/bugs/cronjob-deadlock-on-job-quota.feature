@bug:k8s-119775 @bug:k8s-119776
Feature: A cron job prunes finished jobs even when it cannot start the next
  The reporter ran a cron job that keeps no finished jobs under a quota of 1 job. Once the quota refused the next job,
  the controller gave up before deleting the finished one. The quota stayed full, and nothing ran until a job was
  deleted by hand. Finished jobs should be removed whether or not a new one can start. This worked up to 1.20, broke in
  1.21, and is fixed in 1.29.

  # Up to 1.20 the controller looks at cron jobs only every 10 seconds.
  @broken-in:>=1.21,<1.29 @timeout:25
  Scenario: A finished job is removed while the job quota is full
    Given a quota "q" of count/jobs.batch=1
    And a cron job "w" on the schedule "@every 1s" that keeps no finished jobs
    And the next job of "w" is called "first"
    And the next pod of "w" is called "worker"
    # The next run falls due in this second.
    Then quota "q" keeps showing for 1 second:
      | resource         | used |
      | count/jobs.batch | 1    |
    When the node reports pod "worker" as Succeeded
    Then job "first" does not exist
    But with the bug it fails with "Job "first" exists"
