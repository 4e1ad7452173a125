//! Ground truth, scoring and result files for Motewatch.
