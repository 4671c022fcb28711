/* kstatd's log, on standard error. Any thread may write to it. */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

/* The numbers are syslog's. */
enum log_level {
    LOG_LEVEL_ERROR = 3,
    LOG_LEVEL_WARNING = 4,
    LOG_LEVEL_INFO = 6,
};

/* If standard error is systemd's journal, lines carry their priority from here on. Call it before
 * there are threads. */
void log_find_journal(void);

/* Drops what is less grave. Call it before there are threads. */
void log_set_level(enum log_level level);

/* One line. Whatever the arguments hold, it cannot steer a terminal or forge another line. */
void log_line(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
