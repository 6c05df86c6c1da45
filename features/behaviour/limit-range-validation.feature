Feature: Which limit ranges are valid, and what the server fills in
  The figures of a limit range must be in order: minimum, default request, default limit, maximum. The server refuses
  one that breaks that order, and derives missing defaults from the figures that it is given.

  @covers:OCP-10697 @covers:OCP-11175 @covers:OCP-11519
  Scenario Outline: A limit range with only a <given> derives its defaults
    When I create a limit range "lr" with:
      | type      | resource | <given> |
      | Container | cpu      | 200m    |
    Then limit range "lr" shows:
      | type      | resource | default   | default request |
      | Container | cpu      | <default> | 200m            |

    Examples:
      | given   | default |
      | default | 200m    |
      | max     | 200m    |
      | min     |         |

  @covers:OCP-11745 @covers:OCP-12200 @covers:OCP-12286 @covers:OCP-12250 @covers:OCP-11918 @covers:OCP-12043
  Scenario Outline: A <higher> above the <lower> is invalid
    When I create a limit range "lr" with:
      | type      | resource | <higher> | <lower> |
      | Container | cpu      | 400m     | 200m    |
    Then the request is refused with "<reason>"

    Examples:
      | higher          | lower           | reason                                                              |
      | default         | max             | default value 400m is greater than max value 200m                   |
      | min             | default         | min value 400m is greater than default value 200m                   |
      | min             | max             | min value 400m is greater than max value 200m                       |
      | min             | default request | min value 400m is greater than default request value 200m           |
      | default request | default         | default request value 400m is greater than default limit value 200m |
      | default request | max             | default request value 400m is greater than max value 200m           |

  Scenario: A Pod entry cannot have a default
    When I create a limit range "lr" with:
      | type | resource | default |
      | Pod  | cpu      | 1       |
    Then the request is refused with "may not be specified when `type` is 'Pod'"

  @covers:OCP-12315
  Scenario: A complete and consistent limit range is stored as it is
    When I create a limit range "lr" with:
      | type      | resource | min | default request | default | max  | max ratio |
      | Container | cpu      | 10m | 100m            | 200m    | 400m | 4         |
      | Pod       | memory   | 5Mi |                 |         | 1Gi  | 2         |
    Then limit range "lr" shows:
      | type      | resource | min | default request | default | max  | max ratio |
      | Container | cpu      | 10m | 100m            | 200m    | 400m | 4         |
      | Pod       | memory   | 5Mi |                 |         | 1Gi  | 2         |
