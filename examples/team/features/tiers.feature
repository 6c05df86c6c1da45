@tiers
Feature: Our tiers
  Each team's namespace gets one of the files in tiers/.

  Scenario: A container with no resources gets the small tier's defaults
    Given the objects in "../tiers/small.yaml"
    When I create a pod "web" with no resources
    Then quota "tier" has used requests.cpu=100m, requests.memory=64Mi

  Scenario Outline: A container may have at most <most> of CPU
    Given the objects in "../tiers/<tier>.yaml"
    When I create a pod "big" with limits cpu=3
    Then the request is refused with "maximum cpu usage per Container is <most>"

    Examples:
      | tier   | most |
      | small  | 500m |
      | medium | 2    |

  Scenario: The shop installs and rolls out in the medium tier
    Given the policy in "../tiers/medium.yaml"
    When I install the application in "../app"
    Then it fits
    When I roll it out
    Then it fits
