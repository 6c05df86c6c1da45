from quotaspec.cli.main import main

raise SystemExit(main())
