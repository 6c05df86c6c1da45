@bug:k8s-94313 @bug:k8s-94620 @broken-in:<1.20
Feature: A claim of a fraction of a byte is rounded up
  1.1Gi is no whole number of bytes, and a quota could not store that as the usage of a class.

  Scenario: A claim of 1.1Gi fits a quota on its class
    Given a quota "q" of ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=10Gi
    When I create a claim "odd" of 1.1Gi
    Then the request is accepted

  Scenario: A quota that comes after a claim of 1.1Gi is counted and enforced
    Given a claim "odd" of 1.1Gi
    When I create a quota "later" of ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=10Gi, pods=0
    Then quota "later" has used ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=1181116007
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: later, requested: pods=1"
