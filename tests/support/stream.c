#include "support/stream.h"

struct stream stream_new(const struct analysis_setup *setup)
{
	struct analysis_setup standard = { .thresholds = thresholds_standard() };

	return (struct stream){ .analysis = analysis_new(setup ? setup : &standard) };
}

void stream_move(struct stream *stream, int count, int64_t period_us, int32_t dx)
{
	for (int i = 0; i < count; i++, stream->now_us += period_us)
		analysis_add(stream->analysis,
		             &(struct report){ .time_us = stream->now_us, .dx = dx, .flags = REPORT_MOTION },
		             1);
}

void stream_mark(struct stream *stream, enum report_kind kind)
{
	analysis_add(stream->analysis, &(struct report){ .time_us = stream->now_us, .kind = (uint8_t)kind },
	             1);
}

bool has_remark(const struct result *result, enum remark_code code)
{
	for (size_t i = 0; i < result->remark_count; i++) {
		if (result->remarks[i].code == code)
			return true;
	}
	return false;
}
