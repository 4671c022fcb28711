/* The checks of kstatd and of its socket folder. */
#include <kstat/kstat.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/doctor/checks.h"
#include "ctl/locate.h"

static enum verdict judge_unreached(const struct examination *examination, int rc,
                                    struct obstacle *finding)
{
    finding->what = examination->invocation->error;
    if (rc == -EACCES)
        return check_fails(finding, "see the checks of the sockets");
    if (rc != -ENOENT && rc != -ECONNREFUSED)
        return check_fails(finding, "read 'journalctl -u kstatd', and restart it");
    error_format(&finding->what, "no daemon at %s", examination->socket_dir);
    return check_fails(finding,
                       "start it with 'systemctl start kstatd', or name its folder with "
                       "--socket-dir. 'kstatctl run' needs none, and 'kstatctl run -- kstatctl "
                       "doctor' checks the rest in that way");
}

static enum verdict judge_status(const json_t *status, struct obstacle *finding)
{
    if (*row_text(status, "store_error")) {
        error_format(&finding->what, "kstatd cannot store: %s", row_text(status, "store_error"));
        error_format(&finding->fix, "make room for %s, or mend its disk", row_text(status, "db"));
        return VERDICT_FAILED;
    }
    if (row_flag(status, "read_only")) {
        error_format(&finding->what, "kstatd is read-only, and takes no launches");
        return check_fails(finding, "start it without --read-only");
    }
    error_format(&finding->what, "kstatd %s, pid %lld, stores in %s", row_text(status, "version"),
                 (long long)row_number(status, "pid"), row_text(status, "db"));
    if (strcmp(row_text(status, "version"), KSTAT_VERSION) == 0)
        return VERDICT_OK;
    error_format(&finding->fix, "this is kstatctl " KSTAT_VERSION ": restart kstatd to match");
    return VERDICT_WARNING;
}

enum verdict check_daemon(struct examination *examination, struct obstacle *finding)
{
    struct invocation *invocation = examination->invocation;
    json_t *rows = json_array();
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc == 0)
        rc = service_query(invocation->service, json_pack("{s:s}", "op", "status"),
                           service_collect_rows, rows, &invocation->error);
    const json_t *status = json_array_get(rows, 0);
    examination->pauses = row_number(status, "pauses");
    enum verdict verdict =
        rc < 0 ? judge_unreached(examination, rc, finding) : judge_status(status, finding);
    json_decref(rows);
    return verdict;
}

/* Cuts the absolute path down to the first folder on the way that not everyone may enter. */
static bool find_closed_folder(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat folder;
        *slash = '\0';
        if (stat(path, &folder) == 0 && !(folder.st_mode & S_IXOTH))
            return true;
        *slash = '/';
    }
    return false;
}

/* The mode is judged as well as our own access, since root passes where its users do not. */
static enum verdict check_socket(const struct examination *examination, const char *name,
                                 struct obstacle *finding)
{
    char path[PATH_MAX + sizeof(INGEST_SOCKET_NAME)];
    char folder[PATH_MAX];
    (void)snprintf(path, sizeof(path), "%s/%s", examination->socket_dir, name);
    bool closed = locate_absolute(path, folder) && find_closed_folder(folder);

    struct stat file;
    if (stat(path, &file) < 0 || access(path, W_OK) < 0) {
        int cause = errno;
        error_format(&finding->what, "%s: %s", path, strerror(cause));
        if (cause != EACCES && !examination->invocation->service) {
            error_format(&finding->what, "needs: daemon");
            return VERDICT_SKIPPED;
        }
        if (cause != EACCES)
            return check_fails(finding, "restart kstatd, which makes its sockets");
        if (closed && stat(path, &file) < 0)
            error_format(&finding->fix, "have its owner run 'chmod o+x %s'", folder);
        else
            error_format(&finding->fix, "have its owner run 'chmod 666 %s'", path);
        return VERDICT_FAILED;
    }
    if (!S_ISSOCK(file.st_mode)) {
        error_format(&finding->what, "%s is not a socket", path);
        return check_fails(finding, "move it away, and restart kstatd");
    }
    if (!(file.st_mode & S_IWOTH)) {
        error_format(&finding->what, "%s has mode %03o, which shuts other users out", path,
                     file.st_mode & 0777);
        error_format(&finding->fix, "run 'chmod 666 %s'", path);
        return VERDICT_FAILED;
    }
    error_format(&finding->what, "%s is open to all%s%s", path, closed ? " who may enter " : "",
                 closed ? folder : "");
    return VERDICT_OK;
}

enum verdict check_query_socket(struct examination *examination, struct obstacle *finding)
{
    return check_socket(examination, QUERY_SOCKET_NAME, finding);
}

enum verdict check_ingest_socket(struct examination *examination, struct obstacle *finding)
{
    return check_socket(examination, INGEST_SOCKET_NAME, finding);
}

enum verdict check_switch(struct examination *examination, struct obstacle *finding)
{
    error_format(&finding->what, "no off file, and no KSTAT_DISABLE");
    return capture_is_allowed(examination->socket_dir, finding) ? VERDICT_OK : VERDICT_FAILED;
}

/* kstatd tells its orders only for a running process, so for a moment we are one. The test launch
 * could not tell: it may be over before it hears of a pause. */
static bool would_be_paused(const struct examination *examination)
{
    char job[LABEL_MAX + 1];
    capture_make_up_job(DOCTOR_JOB_PREFIX, job);
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = examination->socket_dir;
    options.job = job;
    struct kstat_client *client;
    if (kstat_open(&client, &options) < 0)
        return false;

    struct invocation *invocation = examination->invocation;
    json_t *rows = json_array();
    int rc = 0;
    for (int64_t began_ns = clock_steady_ns();
         rc == 0 && !json_array_size(rows) && clock_steady_ns() - began_ns < ARRIVAL_NS;) {
        (void)usleep(ARRIVAL_POLL_US);
        json_t *request =
            json_pack("{s:s, s:b, s:{s:s}}", "op", "pause", "check", true, "filter", "job", job);
        rc = service_query(invocation->service, request, service_collect_rows, rows,
                           &invocation->error);
    }
    bool paused = row_flag(json_array_get(rows, 0), "ordered_paused");
    json_decref(rows);
    kstat_close(client);
    return paused;
}

enum verdict check_pauses(struct examination *examination, struct obstacle *finding)
{
    if (examination->pauses <= 0) {
        error_format(&finding->what, "none is in force");
        return VERDICT_OK;
    }
    if (would_be_paused(examination)) {
        error_format(&finding->what, "recording is paused for every process that you start");
        return check_fails(finding, "run 'kstatctl resume', or have an administrator run it");
    }
    error_format(&finding->what, "%lld in force, for some jobs, users or processes",
                 (long long)examination->pauses);
    error_format(&finding->fix, "if one is yours, lift it with 'kstatctl resume'");
    return VERDICT_WARNING;
}
