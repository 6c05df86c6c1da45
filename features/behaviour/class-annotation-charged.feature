@bug:k8s-34554
Feature: A claim that names its class in an annotation is charged to that class
  This is by design, and comes from the change that introduced quotas by storage class in 2016. Its example is a claim
  of 8Gi that names the class bronze in the old beta annotation, with no storageClassName. The claim counts against
  bronze and against the project's total storage, but not against gold. Every release tested, from 1.17 to 1.34, still
  honours the annotation.

  Scenario: A claim of 8Gi counts against bronze, and not against gold
    Given a quota "q" with:
      | resource                                                               | hard  |
      | requests.storage                                                       | 100Gi |
      | ${namespace}-gold.storageclass.storage.k8s.io/persistentvolumeclaims   | 5     |
      | ${namespace}-bronze.storageclass.storage.k8s.io/persistentvolumeclaims | 15    |
    When I create:
      """
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        generateName: pvc-bronze-
        annotations: {volume.beta.kubernetes.io/storage-class: "${namespace}-bronze"}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 8Gi}}
      """
    Then the request is accepted
    And quota "q" shows:
      | resource                                                               | used |
      | requests.storage                                                       | 8Gi  |
      | ${namespace}-gold.storageclass.storage.k8s.io/persistentvolumeclaims   | 0    |
      | ${namespace}-bronze.storageclass.storage.k8s.io/persistentvolumeclaims | 1    |
