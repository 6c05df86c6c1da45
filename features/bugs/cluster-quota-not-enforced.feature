@smoke
Feature: A quota that counts also refuses
  On OpenShift 3.3.0.14, a project held 9 secrets under a cluster quota of 10. The reporter created a 10th and an 11th
  without any error, and usage read 11 of 10. The 11th should be refused. The cause was an installer that left the quota
  plugin out of the API server's admission settings, so objects were counted but never refused. A cluster with the
  plugin on refuses it. The report is in Red Hat Bugzilla, from August 2016; its number is not known.

  @needs:cluster-quota
  Rule: OpenShift, with a ClusterResourceQuota

    Background:
      Given a project "qe" labelled "user=qe"
      And a project "dev" labelled "user=dev"
      And the project is filled up to 9 secrets
      And a cluster quota "crq" on projects labelled "user=dev" with:
        | resource | hard |
        | pods     | 10   |
        | services | 15   |
        | secrets  | 10   |

    Scenario: OpenShift: the 10th secret is created and the 11th is refused
      When I create a secret "mysecret-1"
      Then the request is accepted
      When I create a secret "mysecret-2"
      Then the request is refused with "secrets "mysecret-2" is forbidden: exceeded quota: ${namespace}-crq, requested: secrets=1, used: secrets=10, limited: secrets=10"
      And secret "mysecret-2" does not exist
      And cluster quota "crq" shows:
        | resource | used | hard |
        | pods     | 0    | 10   |
        | services | 0    | 15   |
        | secrets  | 10   | 10   |

    Scenario: OpenShift: the cluster quota reads 9 of 10, and then 10 of 10 in oc describe
      Then cluster quota "crq" shows:
        | resource | used | hard |
        | secrets  | 9    | 10   |
      When I create a secret "mysecret-1"
      And I run "oc describe clusterresourcequota ${namespace}-crq"
      Then the command prints "secrets 10 10"

    Scenario: OpenShift: oc prints the refusal and fails
      Given a secret "mysecret-1"
      When I run "oc create secret generic mysecret-2"
      Then the command fails with "exceeded quota: ${namespace}-crq, requested: secrets=1, used: secrets=10, limited: secrets=10"

    Scenario: OpenShift: a second selected project shares the budget
      Given a secret "mysecret-1"
      And a project "dev2" labelled "user=dev"
      When I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: ${namespace}-crq, requested: secrets=1"
      And cluster quota "crq" shows for project "dev":
        | resource | used |
        | secrets  | 10   |

    Scenario: OpenShift: a project that is not selected is free
      Given a secret "mysecret-1"
      And I work in project "qe"
      When I create a secret "mysecret-2"
      Then the request is accepted
      And the project does not see cluster quota "crq"

    @needs:impersonation @covers:OCP-10291
    Scenario: OpenShift: the project admin sees the applied quota and cannot exceed it
      Given I act as the project admin
      When I create a secret "mysecret-1"
      Then the project sees cluster quota "crq" showing:
        | resource | used | hard |
        | secrets  | 10   | 10   |
      When I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: ${namespace}-crq"

  Rule: Plain Kubernetes, with a ResourceQuota

    Background:
      Given the project is filled up to 9 secrets
      And a quota "crq" with:
        | resource | hard |
        | pods     | 10   |
        | services | 15   |
        | secrets  | 10   |

    Scenario: Kubernetes: the 10th secret is created and the 11th is refused
      When I create a secret "mysecret-1"
      Then the request is accepted
      When I create a secret "mysecret-2"
      Then the request is refused with "secrets "mysecret-2" is forbidden: exceeded quota: crq, requested: secrets=1, used: secrets=10, limited: secrets=10"
      And secret "mysecret-2" does not exist
      And quota "crq" shows:
        | resource | used | hard |
        | pods     | 0    | 10   |
        | services | 0    | 15   |
        | secrets  | 10   | 10   |

    Scenario: Kubernetes: the quota reads 9 of 10, and then 10 of 10 in kubectl describe
      Then quota "crq" shows:
        | resource | used | hard |
        | secrets  | 9    | 10   |
      When I create a secret "mysecret-1"
      And I run "kubectl describe quota crq"
      Then the command prints "secrets 10 10"

    Scenario: Kubernetes: kubectl prints the refusal and fails
      When I run "kubectl create secret generic mysecret-1"
      Then the command prints "secret/mysecret-1 created"
      When I run "kubectl create secret generic mysecret-2"
      Then the command fails with "exceeded quota: crq, requested: secrets=1, used: secrets=10, limited: secrets=10"

    Scenario: Kubernetes: another project is free
      Given a secret "mysecret-1"
      And a project "qe" labelled "user=qe"
      When I create a secret "mysecret-2"
      Then the request is accepted
      When I work in project "main"
      And I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: crq"

  @slow @api-servers:2
  Rule: Plain Kubernetes, on two API servers
    The reporter's cluster had two masters. If only one lacks the plugin, whether a request is refused depends on
    which of them it reaches, so each is asked.

    Background:
      Given the project is filled up to 9 secrets
      And a quota "crq" of secrets=10

    Scenario: Two API servers: one creates the 10th secret, and each refuses the 11th
      When I talk to API server 1
      And I create a secret "mysecret-1"
      Then the request is accepted
      When I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: crq, requested: secrets=1, used: secrets=10, limited: secrets=10"
      When I talk to API server 2
      And I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: crq, requested: secrets=1, used: secrets=10, limited: secrets=10"
      And quota "crq" has used secrets=10

    Scenario: Two API servers: the quota holds while one is down, and when it is back
      When I stop API server 1
      And I create a secret "mysecret-1"
      And I create a secret "mysecret-2"
      Then the request is refused with "exceeded quota: crq"
      When I start API server 1
      And I talk to API server 1
      And 5 clients create 10 secrets at once
      Then all of the requests are refused with "exceeded quota: crq"
