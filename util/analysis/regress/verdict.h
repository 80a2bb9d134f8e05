/* Whether the new code is slower, and where. Documentation/regressions.md gives the method. */
#pragma once

#include "analysis/regress/page.h"
#include "analysis/regress/series.h"
#include "base/json.h"

#define DEFAULT_THRESHOLD 0.05
#define VERDICT_JSON_VERSION 1
#define DUET_ADVICE                                                                          \
	"If the commands can run at the same time, perf compare --duet cancels most of the " \
	"noise.\n"

/*
 * The chance of a false alarm is at most 5%, shared out between the total, the wall time, the
 * memory, all the functions together, and all the looks that an experiment takes before its last.
 */
#define RISK_OF_TOTAL 0.025
#define RISK_OF_WALL_TIME 0.005
#define RISK_OF_FUNCTIONS 0.005
#define RISK_OF_EARLY_LOOKS 0.005

struct criteria {
	double threshold; /* the least change that counts, as a fraction */
	double total_risk, functions_risk, wall_risk; /* the last is also that of the memory */
	double memory_threshold;		      /* 0 if peak memory does not count */
	/* The risks are divided by this. A pass needs each to pass, so upper ends do not share
	 * theirs. */
	double among;
};

enum finding {
	FINDING_SLOWER,
	FINDING_FASTER,
	FINDING_MOVED,	   /* the cost went to or came from another function */
	FINDING_UNDECIDED, /* the interval reaches twice the threshold */
	FINDING_SAME,
};

struct change {
	const char *unit;     /* "" for a count */
	double before, after; /* for each run */
	double estimate, low, high;
	double untrimmed; /* the estimate if no run were set aside */
	enum finding finding;
	bool is_large_enough;	 /* to count, whatever the finding */
	const char *obscured_by; /* why it is undecided, if it would otherwise be slower */
};

#define MISSING_SAMPLES "too many samples are missing"

struct function_change {
	u32 function;
	bool is_tested; /* or else it is too small to count, but can explain a move */
	struct change change;
	struct series series;
	u32 moved_with; /* a function, or NO_ID */
	u32 grown_path; /* or NO_ID */
	double path_before, path_after;
};

enum outcome {
	OUTCOME_NOT_SLOWER = 0,
	OUTCOME_SLOWER = 1,
	OUTCOME_ERROR = 2,
	OUTCOME_CANNOT_TELL = 3,
};

struct counter_change {
	const char *name;
	struct change change;
};

struct verdict {
	const struct runs *runs;
	struct criteria criteria;
	struct design design;
	enum outcome outcome; /* which is also the exit status */
	struct change total;
	VEC(struct function_change) functions; /* tested or moved; by finding and then by size */
	size_t nr_tested;
	VEC(struct counter_change) counters;
	struct change *wall;   /* among the counters, if wall time has a part in the outcome */
	struct change *memory; /* likewise */
	bool took_turns;
	const char *doubt;    /* why the outcome is "cannot tell", unless that is noise */
	size_t runs_needed;   /* for each side, if the outcome is "cannot tell" */
	struct arena storage; /* of the series */
};

/* For one of so many comparisons that share the chance of a false alarm. */
static inline struct criteria criteria_for(double threshold, size_t among)
{
	return (struct criteria){ threshold, RISK_OF_TOTAL / (double)among,
				  RISK_OF_FUNCTIONS / (double)among,
				  RISK_OF_WALL_TIME / (double)among, .among = (double)among };
}

/* @runs must outlive the verdict. */
void verdict__reach(struct verdict *verdict, const struct runs *runs, struct criteria criteria);
/* For a person or a pull request. Unless @in_full, a pass leaves out what did not change. */
void verdict__write_page(const struct verdict *verdict, bool markdown, bool in_full,
			 struct strbuf *out);
// clang-format off
#define CHANGE_COLUMNS { "Before", false }, { "After", false }, { "Change", false }, { "Interval", false }
// clang-format on
/* Fills those. */
void change__add_cells(const struct change *change, struct page *page);
/* For a program: the members of an object that is open. */
void verdict__add_json(const struct verdict *verdict, struct json *json);
const char *outcome__name(enum outcome outcome);
void verdict__free(struct verdict *verdict);
/* @risk is the chance of calling an unchanged cost slower. */
struct change verdict__judge(const struct verdict *verdict, const struct series *series,
			     double risk);

/* By its estimate and its interval. */
enum finding change__finding(const struct change *change, double threshold);

static inline bool verdict__is_from_single_run(const struct verdict *verdict)
{
	return verdict->design.in_blocks[OLD] || verdict->design.in_blocks[NEW];
}

/* The function that slowed down most, or NULL. */
static inline const struct function_change *verdict__culprit(const struct verdict *verdict)
{
	return verdict->functions.len &&
			       verdict->functions.items->change.finding == FINDING_SLOWER ?
		       verdict->functions.items :
		       NULL;
}

/* Of the outcome "cannot tell". */
static inline bool verdict__doubts_only_wall_time(const struct verdict *verdict)
{
	return verdict->wall && !verdict->doubt && verdict->total.finding != FINDING_UNDECIDED;
}

/* An option callback for a percentage, whose target is a double that gets the fraction. */
struct error *option_threshold(void *threshold, const char *argument);
