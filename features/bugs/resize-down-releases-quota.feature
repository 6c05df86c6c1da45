@bug:k8s-127132
Feature: Shrinking a pod gives quota back
  A maintainer reported that a pod resized down in place kept its old charge for up to 5 minutes, until the periodic
  recount. Under a quota of 1 CPU, a pod shrunk from 800m to 200m still blocked a new pod of 500m. The quota should be
  freed as soon as the node confirms the new size. With the InPlacePodVerticalScaling gate on, the fault shows from 1.29
  to 1.31. It is fixed in 1.32.

  @since:1.27 @gate:InPlacePodVerticalScaling @broken-in:>=1.27,<1.32
  Scenario: A pod resized from 800m to 200m makes room for one of 500m
    Given a quota "q" of requests.cpu=1
    And a running pod "p" with requests cpu=800m
    When I resize container "app" of pod "p" to requests cpu=200m
    And the node reports pod "p" as Running
    Then quota "q" has used requests.cpu=200m
    But with the bug it fails with "requests.cpu 200m 800m"
    When I create a pod "next" with requests cpu=500m
    Then the request is accepted
