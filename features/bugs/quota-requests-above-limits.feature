@bug:k8s-130743 @bug:k8s-134389
Feature: A quota that allows more requests than limits draws a warning
  The warning was merged after 1.34.

  @broken-in:<1.35
  Scenario: A quota of 4 CPUs of requests and 1 of limits is accepted with a warning
    When I create a quota "q" of requests.cpu=4, limits.cpu=1
    Then the request is accepted with the warning "requests.cpu (4) should be less than limits.cpu (1)"
