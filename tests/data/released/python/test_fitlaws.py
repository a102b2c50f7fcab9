"""One test for each law. Those that the adapter has no operation for are skipped."""

import fitlaws

from fitlaws_adapter import Adapter

test_laws = fitlaws.suite(Adapter)
