@limited:pods @limited:requests.cpu
Feature: Resources that may be used only under a quota
  The API server is started with limitedResources for pods and for CPU requests.

  @covers:I2
  Scenario: A pod is refused until a quota covers pods
    When I create a pod "p" with no resources
    Then the request is refused with "insufficient quota to consume"
    Given a quota "q" of pods=1, count/pods=1
    When I create a pod "p" with no resources
    Then the request is accepted

  @covers:I6
  Scenario: A CPU request is refused until a quota covers CPU requests
    Given a quota "q" of pods=1, count/pods=1
    When I create a pod "p" with requests cpu=100m
    Then the request is refused with "insufficient quota to consume: requests.cpu"
    When I set quota "q" to requests.cpu=1
    And I create a pod "p" with requests cpu=100m
    Then the request is accepted
