@bug:k8s-130743 @bug:k8s-134389
Feature: A quota that allows more requests than limits draws a warning
  The reporter created a quota of 10 CPUs of requests and 1 CPU of limits. It was accepted in silence, although a pod
  cannot request more than its limit, so most of those requests can never be used. The report asked for a refusal;
  the maintainers chose to accept the quota with a warning. No release up to 1.34 warns. The change was merged after
  1.34 and is expected in 1.35, which has not been tested.

  @broken-in:<1.35
  Scenario: A quota of 4 CPUs of requests and 1 of limits is accepted with a warning
    When I create a quota "q" of requests.cpu=4, limits.cpu=1
    Then the request is accepted with the warning "requests.cpu (4) should be less than limits.cpu (1)"
    But with the bug it fails with "warnings: none"
