package: vermin==1.9.2
summary: It finds and analyses source files in Pools, to tell the oldest Python that they need.
tags: [projects]
keyword: test_detect_vermin_min_versions
