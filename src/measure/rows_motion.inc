/* Rows for the tables of metrics, remarks and thresholds. */
#ifdef METRIC_NAMES
#endif
#ifdef METRIC_ROWS
#endif
#ifdef REMARK_NAMES
#endif
#ifdef REMARK_ROWS
#endif
#ifdef THRESHOLD_NAMES
#endif
#ifdef THRESHOLD_ROWS
#endif
