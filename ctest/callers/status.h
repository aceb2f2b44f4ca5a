#ifndef STATUS_H
#define STATUS_H

#include <stdio.h>

/* A number from /proc/self/status, by a pattern such as "Threads: %ld". */
static long own_status(const char* pattern) {
  char line[256];
  long value = 0;
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) != NULL) sscanf(line, pattern, &value);
  fclose(status);
  return value;
}

#endif
