/* colonnade-bench: times cases and checks their results. */
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "trial.h"

static const char usage[] =
    "Usage: colonnade-bench [OPTION]... CASE...\n"
    "Prints each case's median time in microseconds, and fails on a wrong result.\n"
    "A case is a name at any size (gather/5000), or a prefix (semi/i32) or pattern ('*/10000')\n"
    "of the cases in bench/targets.tsv.\n\n"
    "  --device DEVICE   cpu, cuda or cuda:N\n"
    "  --threads N       CPU threads\n"
    "  --runs N          timed runs of each case (default 15)\n"
    "  --spread          add the interquartile range of the runs\n"
    "  --counters        add launches, waits and peak memory\n"
    "  --force NAME=N    apply a setting of cln_context_force\n"
    "  --list            print the cases and run none\n";

static const struct family {
  const char *name;
  double (*run)(void);
} families[] = {
    {"semi", bench_join},           {"anti", bench_join},     {"contains", bench_contains},
    {"groupby", bench_groupby},     {"reduce", bench_reduce}, {"explode", bench_explode},
    {"split", bench_split},         {"filter", bench_filter}, {"gather", bench_gather},
    {"sort", bench_sort},           {"upload", bench_upload}, {"download", bench_download},
    {"replace", bench_replace},     {"find", bench_find},     {"upper", bench_upper},
    {"text", bench_text},           {"inner", bench_inner},   {"distinct", bench_distinct},
    {"partition", bench_partition}, {"expr", bench_expr},     {"order", bench_order},
    {"window", bench_window},       {"time", bench_time},
};

static const struct target {
  const char *name;
  double check;
} targets[] = {
#include "targets.inc"
};

enum { MOST_FORCED = 8, BAD_USAGE = 2 };

typedef struct settings {
  cln_context_options context;
  trial_options trial;
  char *forced[MOST_FORCED];
  int forced_count;
  bool spread, list;
} settings;

static bool has_prefix(const char *name, const char *prefix) {
  const size_t size = strlen(prefix);
  return size && strncmp(name, prefix, size) == 0 &&
         (!name[size] || name[size] == '/' || name[size - 1] == '/');
}

/* `check` is NULL for a size that has no published figure. */
static bool run_case(const settings *chosen, const char *name, const double *check) {
  if (chosen->list) return puts(name) >= 0;
  const struct family *family = NULL;
  for (size_t i = 0; i < sizeof families / sizeof *families; i++)
    if (has_prefix(name, families[i].name)) family = &families[i];
  if (!family) {
    (void)fprintf(stderr, "%s FAILED: there is no such case\n", name);
    return false;
  }
  trial_report report;
  if (!run_trial(name, family->run, chosen->trial, &report)) return false;
  if (check && (*check == (double)(int64_t)*check ? report.check != *check
                                                  : !is_close(report.check, *check))) {
    (void)fprintf(stderr, "%s FAILED: check is %.12g, not %.12g\n", name, report.check, *check);
    return false;
  }
  printf("%s\t%.1f\t%.12g", name, report.us, report.check);
  if (chosen->spread) printf("\t%.1f", report.spread);
  if (chosen->trial.counters)
    printf("\t%ld\t%ld\t%.1f", report.launches, report.waits, (double)report.peak_bytes / 1e6);
  printf("\n");
  return fflush(stdout) == 0;
}

static bool run_matches(const settings *chosen, const char *pattern) {
  bool matched = false, passed = true;
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
    if (!has_prefix(targets[i].name, pattern) && fnmatch(pattern, targets[i].name, 0) != 0)
      continue;
    matched = true;
    passed &= run_case(chosen, targets[i].name, &targets[i].check);
  }
  return matched ? passed : run_case(chosen, pattern, NULL);
}

/* Gives -1 unless `text` is a number from 0 to `most`. */
static long parse_count(const char *text, long most) {
  char *end = NULL;
  const long count = strtol(text, &end, 10);
  return end == text || *end || count < 0 || count > most ? -1 : count;
}

static bool parse_options(int argc, char **argv, settings *out) {
  static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"runs", required_argument, NULL, 'r'},
                                          {"force", required_argument, NULL, 'f'},
                                          {"spread", no_argument, NULL, 's'},
                                          {"counters", no_argument, NULL, 'c'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    switch (option) {
    case 'd': out->context.device = optarg; break;
    case 't': out->context.threads = (int32_t)parse_count(optarg, INT16_MAX); break;
    case 'r': out->trial.runs = (int)parse_count(optarg, MOST_RUNS); break;
    case 's': out->spread = true; break;
    case 'c': out->trial.counters = true; break;
    case 'l': out->list = true; break;
    case 'h': exit(fputs(usage, stdout) < 0);
    case 'f':
      if (out->forced_count == MOST_FORCED || !strchr(optarg, '=')) return false;
      out->forced[out->forced_count++] = optarg;
      break;
    default: return false;
    }
  }
  return optind < argc && out->trial.runs > 0 && out->context.threads >= 0;
}

static cln_status open_context(const settings *chosen) {
  cln_status status = cln_context_create(&chosen->context, &context);
  for (int i = 0; i < chosen->forced_count && status == CLN_OK; i++) {
    char *value = chosen->forced[i];
    const char *name = strsep(&value, "=");
    status = cln_context_force(context, name, parse_count(value, INT32_MAX));
  }
  return status;
}

int main(int argc, char **argv) {
  settings chosen = {.trial.runs = 15};
  if (!parse_options(argc, argv, &chosen)) {
    (void)fputs(usage, stderr);
    return BAD_USAGE;
  }
  if (open_context(&chosen) != CLN_OK) {
    (void)fprintf(stderr, "colonnade-bench: %s\n", cln_last_error());
    return EXIT_FAILURE;
  }
  if (!chosen.list) {
    (void)fprintf(stderr, "On %s (%s)\n", cln_context_device(context),
                  cln_context_device_name(context));
    printf("case\tus\tcheck%s%s\n", chosen.spread ? "\tspread" : "",
           chosen.trial.counters ? "\tlaunches\twaits\tpeak_mb" : "");
  }
  bool passed = true;
  for (int i = optind; i < argc; i++) passed &= run_matches(&chosen, argv[i]);
  release_held(true);
  cln_context_release(context);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
