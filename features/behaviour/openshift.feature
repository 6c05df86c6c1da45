Feature: OpenShift's own quotas and limits
  OpenShift adds quotas that span several projects, limits on image tags, and deployer pods with resources of their own.
  Each scenario is skipped on a cluster that lacks the API that it needs.

  @needs:cluster-quota
  Rule: Cluster quotas

    @needs:image-streams @needs:templates.template.openshift.io @covers:O1
    Scenario Outline: A cluster quota limits <key> across two projects
      Given a project "one" labelled "team=a"
      And a project "two" labelled "team=a"
      And a cluster quota "shared" on projects labelled "team=a" with:
        | resource | hard |
        | <key>    | 1    |
      And a <kind> "first"
      Then cluster quota "shared" shows:
        | resource | used |
        | <key>    | 1    |
      When I work in project "one"
      And I create a <kind> "second"
      Then the request is refused with "exceeded quota: ${namespace}-shared, requested: <key>=1"

      Examples:
        | kind         | key                                   |
        | image stream | openshift.io/imagestreams             |
        | template     | count/templates.template.openshift.io |

      @needs:custom-kind
      Examples:
        | kind   | key                                 |
        | gadget | count/gadgets.quotaspec.example.com |

    @covers:O1
    Scenario: A cluster quota limits config maps across two projects, and shows each one's share
      Given a project "one" labelled "team=a"
      And the project is filled up to 4 config maps
      And a project "two" labelled "team=a"
      And the project is filled up to 5 config maps
      And a cluster quota "shared" on projects labelled "team=a" with:
        | resource   | hard |
        | configmaps | 9    |
      When I create a config map "over"
      Then the request is refused with "used: configmaps=9, limited: configmaps=9"
      And cluster quota "shared" shows for project "one":
        | resource   | used |
        | configmaps | 4    |

    @covers:OCP-10283
    Scenario: An annotation selector takes special characters
      Given a project "mine" annotated "openshift.io/requester=a.b+c@example.com/#1 *"
      And a cluster quota "personal" on projects annotated "openshift.io/requester=a.b+c@example.com/#1 *" with:
        | resource | hard |
        | pods     | 0    |
      When I create a pod "p" with no resources
      Then the request is refused with "exceeded quota: ${namespace}-personal"
      When I work in project "main"
      And I create a pod "p" with no resources
      Then the request is accepted

  Rule: Images and rollouts

    @needs:image-streams @covers:O5
    Scenario: A limit range on image tags refuses a third tag
      Given a limit range "tags" with:
        | type                     | resource                | max |
        | openshift.io/ImageStream | openshift.io/image-tags | 2   |
      When I create an image stream "two" with 2 tags
      Then the request is accepted
      When I create an image stream "three" with 3 tags
      Then the request is refused with "exceeds the maximum limit per openshift.io/ImageStream (3 > 2)"

    @needs:deployment-configs @covers:OCP-10617
    Scenario: The deployer and the application get the resources that they state
      Given a quota "q" of cpu=1, memory=750Mi
      And a limit range "lr" with:
        | type      | resource | default |
        | Container | cpu      | 100m    |
        | Container | memory   | 100Mi   |
      When I create a deployment config "web" with limits cpu=400m, memory=200Mi whose deployer has limits cpu=30m, memory=150Mi
      Then pod "web-1-deploy" has requests cpu=30m, memory=150Mi and limits cpu=30m, memory=150Mi
      When rollout 1 of deployment config "web" completes
      And the next pod of "web-1" is called "app"
      Then pod "app" has requests cpu=400m, memory=200Mi and limits cpu=400m, memory=200Mi

    @needs:deployment-configs @needs:impersonation
    Scenario: A project admin's pod is admitted by a restricted SCC, and charged
      Given a quota "q" of requests.cpu=1
      And I act as the project admin
      When I create a pod "p" with requests cpu=100m
      Then the request is accepted
      And quota "q" has used requests.cpu=100m
