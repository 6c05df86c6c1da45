@smoke @bug:rhbz-1879430 @bug:rhbz-1891518
Feature: Deleting objects gives their quota back
  On OpenShift 4.4 and 4.6, a quota of 10 on openshift.io/imagestreams showed 1 used. The reporter deleted the app with
  its image stream, and usage stayed at 1. It should fall to 0, as it did under the key
  count/imagestreams.image.openshift.io. The API server charged the shorter key, but the controller that releases quota
  did not watch it. This is fixed in 4.7. The Kubernetes scenarios ask the same of other kinds.

  @needs:image-streams
  Rule: OpenShift, with image streams

    @covers:O2
    Scenario Outline: OpenShift: usage of <key> falls when the app is deleted
      Given an image stream "httpd-example" labelled "app=httpd-example"
      And a quota "test1" of <key>=10
      Then quota "test1" has used <key>=1
      When I delete the image streams labelled "app=httpd-example"
      Then quota "test1" has used <key>=0

      Examples:
        | key                                   |
        | openshift.io/imagestreams             |
        | count/imagestreams.image.openshift.io |

    @covers:O2
    Scenario Outline: OpenShift: <key> rises, refuses at the limit, and makes room again
      Given a quota "test1" of <key>=1
      When I create an image stream "httpd-example"
      Then quota "test1" has used <key>=1
      When I create an image stream "second"
      Then the request is refused with "exceeded quota: test1, requested: <key>=1, used: <key>=1, limited: <key>=1"
      When I delete image stream "httpd-example"
      Then quota "test1" has used <key>=0
      When I create an image stream "second"
      Then the request is accepted

      Examples:
        | key                                   |
        | openshift.io/imagestreams             |
        | count/imagestreams.image.openshift.io |

    Scenario: OpenShift: the report's verification, with oc
      Given an image stream "httpd-example" labelled "app=httpd-example"
      And I run "oc create quota test1 --hard=openshift.io/imagestreams=10"
      When I run "oc describe quota test1"
      Then the command prints "openshift.io/imagestreams 1 10"
      When I run "oc delete all -l app=httpd-example"
      Then quota "test1" has used openshift.io/imagestreams=0
      When I run "oc describe quota test1"
      Then the command prints "openshift.io/imagestreams 0 10"

  Rule: Plain Kubernetes, with other kinds

    @needs:custom-kind
    Scenario: Kubernetes: the count of a custom kind falls when the app is deleted
      Given a gadget "httpd-example" labelled "app=httpd-example"
      And a quota "test1" of count/gadgets.quotaspec.example.com=10
      Then quota "test1" has used count/gadgets.quotaspec.example.com=1
      When I delete the gadgets labelled "app=httpd-example"
      Then quota "test1" has used count/gadgets.quotaspec.example.com=0

    Scenario Outline: Kubernetes: <key> falls when the app is deleted
      Given a <workload> "httpd-example" of 0 pods with no resources
      And I label <workload> "httpd-example" with "app=httpd-example"
      And a quota "test1" of <key>=10
      Then quota "test1" has used <key>=1
      When I delete the <workload>s labelled "app=httpd-example"
      Then quota "test1" has used <key>=0

      Examples:
        | workload               | key                          |
        | deployment             | count/deployments.apps       |
        | replication controller | count/replicationcontrollers |

    Scenario: Kubernetes: the report's verification, with kubectl and a deployment
      Given a deployment "httpd-example" of 0 pods with no resources
      And I label deployment "httpd-example" with "app=httpd-example"
      And I run "kubectl create quota test1 --hard=count/deployments.apps=10"
      When I run "kubectl describe quota test1"
      Then the command prints "count/deployments.apps 1 10"
      When I run "kubectl delete all -l app=httpd-example"
      Then quota "test1" has used count/deployments.apps=0
      When I run "kubectl describe quota test1"
      Then the command prints "count/deployments.apps 0 10"

    @needs:no-image-streams
    Scenario: Kubernetes: a key that nothing counts is accepted, and never gets a used entry
      When I create a quota "test1" of openshift.io/imagestreams=10, pods=10
      Then the request is accepted
      And quota "test1" has used pods=0
      And quota "test1" limits "openshift.io/imagestreams" but does not count it
