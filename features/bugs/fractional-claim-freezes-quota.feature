@bug:k8s-94313 @bug:k8s-94620 @broken-in:<1.20
Feature: A claim of a fraction of a byte is rounded up
  The reporter had a claim of 100m, a tenth of a byte; 1.1Gi is not a whole number of bytes either. A quota could not
  store such a figure as the usage of a storage class. A new claim was refused with "must be an integer", and an
  existing one stopped the quota from counting or enforcing anything. The size should be rounded up to a whole byte. The
  fault shows on 1.17 and 1.18, and is gone on 1.20.

  Scenario: A claim of 1.1Gi fits a quota on its class
    Given a quota "q" of ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=10Gi
    When I create a claim "odd" of 1.1Gi
    Then the request is accepted
    But with the bug it fails with "must be an integer"

  Scenario: A quota that comes after a claim of 1.1Gi is counted and enforced
    Given a claim "odd" of 1.1Gi
    When I create a quota "later" of ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=10Gi, pods=0
    Then quota "later" has used ${namespace}-manual.storageclass.storage.k8s.io/requests.storage=1181116007
    But with the bug it fails with "1181116007 (no entry)"
    When I create a pod "p" with no resources
    Then the request is refused with "exceeded quota: later, requested: pods=1"
