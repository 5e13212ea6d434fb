from spawnlab.cli import main

raise SystemExit(main())
