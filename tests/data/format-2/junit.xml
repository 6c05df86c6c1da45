<?xml version="1.0" encoding="utf-8"?>
<testsuites name="quotaspec" tests="5" failures="1" errors="1" skipped="3">
  <testsuite name="lab 1.34.3 limit-ranger-off" tests="4" failures="1" errors="0" skipped="3">
    <testcase classname="a.feature" name="Changes" time="0.033">
      <failure type="failed" message="failed: Then the request is refused">a.feature:7  Then the request is refused

  Expected a refusal by admission or validation. The request was accepted.

  This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?

  Rerun: quotaspec run a.feature:5 --cluster=local --kubernetes=1.34.3 --fault=limit-ranger-off --timeout=2.0</failure>
    </testcase>
    <testcase classname="a.feature" name="Known" time="0.056">
      <skipped type="known-bug" message="known-bug: Then the request is refused">a.feature:12  Then the request is refused

  Expected a refusal by admission or validation. The request was accepted.

  This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?

  Rerun: quotaspec run a.feature:10 --cluster=local --kubernetes=1.34.3 --fault=limit-ranger-off --timeout=2.0</skipped>
    </testcase>
    <testcase classname="a.feature" name="Elsewhere" time="0.001">
      <skipped type="skipped" message="needs cluster-quota: clusterresourcequotas.quota.openshift.io is not served">a.feature:15

  needs cluster-quota: clusterresourcequotas.quota.openshift.io is not served

  Rerun: quotaspec run a.feature:15 --cluster=local --kubernetes=1.34.3 --fault=limit-ranger-off --timeout=2.0</skipped>
    </testcase>
    <testcase classname="a.feature" name="Touched" time="0.005">
      <skipped type="inconclusive" message="inconclusive: Then a policy interferes">a.feature:19  Then a policy interferes

  The cluster's own quota "platform" refused the pod.

  Rerun: quotaspec run a.feature:18 --cluster=local --kubernetes=1.34.3 --fault=limit-ranger-off --timeout=2.0</skipped>
    </testcase>
  </testsuite>
  <testsuite name="run" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="quotaspec" name="problem 1">
      <error message="This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?">This cluster does not enforce limit ranges: is the LimitRanger admission plugin off?</error>
    </testcase>
  </testsuite>
</testsuites>
