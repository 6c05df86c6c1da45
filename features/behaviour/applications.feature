Feature: A whole application under a policy
  The shop is a web deployment of 2 pods of 200m with an autoscaler, a database of 300m with a claim of 1Gi, and a
  nightly job that states no resources. The real controllers make its pods, so a rollout's surge and a limit range's
  defaults are charged as they would be in production.

  @since:1.21
  Scenario: The shop fits its tier, until its autoscaler reaches 6 pods
    Given the policy in "shop-tier.yaml"
    When I install the application in "shop"
    Then it fits
    And it needs pods=4, requests.cpu=800m, requests.storage=1Gi
    When I roll it out
    Then it fits, or is only slowed
    And it needs pods=4, requests.cpu=900m
    When its autoscalers go to their maximum
    Then it is stuck with "Deployment/web: exceeded quota: tier"
    And it needs pods=7, requests.cpu=1500m

  @since:1.21
  Scenario: A job with no resources is refused where no limit range gives it any
    Given a quota "q" of requests.cpu=2
    When I install the application in "shop"
    Then it is stuck with "CronJob/report: failed quota: q: must specify requests.cpu"

  Scenario: An upgrade whose old pods must make room for the new ones is slowed
    Given a quota "q" of pods=4
    When I install the application in "shop-template.yaml" with the values in "shop-values.yaml"
    Then it needs pods=4
    When I upgrade it to the application in "shop-template.yaml"
    Then it is slowed
    And it needs pods=5
