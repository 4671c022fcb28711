#!/usr/bin/env bats
# kstatctl import: formats that are recognised but not read.

load common
load import

setup() {
    common_setup
    start_daemon
}

# explained MESSAGE LINE...: a file of those lines, whose name tells nothing, gets the message.
explained() {
    printf '%s\n' "${@:2}" >unnamed
    refused unnamed "$1"
}

nsys_report() {
    printf 'NVIDIA Tegra Profiler Report 2025@1@1@1v0.\n\0\1'
}

@test "a report gets the command that converts it, ready for a shell" {
    nsys_report >'my run.nsys-rep'
    refused 'my run.nsys-rep' "'nsys export --type sqlite --output my\\ run.sqlite my\\ run.nsys-rep'"
    nsys_report | gzip >run.nsys-rep.gz
    refused run.nsys-rep.gz "--output run.sqlite run.nsys-rep', after gunzip"
    printf 'NVR\0\2\0\0\0' >prof.bin
    refused prof.bin "'ncu --import prof.bin --page raw --csv --print-units base > prof.csv'"
    run -1 kstatctl import - <prof.bin
    contains "$output" "ncu --import FILE "
}

@test "the name tells where the content does not, and never overrules it" {
    echo something | tee old.qdrep raw.qdstrm >old.nvvp
    refused old.qdrep "--output old.sqlite old.qdrep'"
    refused raw.qdstrm "QdstrmImporter -i raw.qdstrm"
    refused old.nvvp "nvprof, which is not supported"
    trace "$(kernel a 1 2)" >trace.nsys-rep
    same "$(values launches import trace.nsys-rep)" 1
}

@test "NVIDIA's other tables are told apart" {
    explained "the details page of Nsight Compute" '==PROF== Connected to process 1' \
        '"ID","Process ID","Process Name","Kernel Name","Metric Name","Metric Unit","Metric Value"'
    explained "but not its raw page" '==PROF== Connected' '==WARNING== No kernels were profiled.'
    explained "without its column Kernel Name" '"ID","Process ID","Process Name","Context"'
    explained "nsys export --type sqlite" 'Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,Name'
    explained "nsys export --type sqlite" 'Processing [a.sqlite] with [cuda_gpu_kern_sum.py]...' \
        'Time (%),Total Time (ns),Instances,Avg (ns),Name'
    explained "nvprof, which is not supported" '==7== Profiling result:' '  Type  Time(%)  Time'
    explained "nvprof, which" '"Start","Duration","Grid X","Registers Per Thread","Name"'
    explained "nvprof, which" '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"'
}

@test "AMD's other files are told apart" {
    explained "rocprof v1 or v2" '"Index","KernelName","gpu-id","grd","BeginNs","EndNs"'
    explained "rocprof v1 or v2" 'Dispatch_ID,GPU_ID,Kernel_Name,Start_Timestamp,End_Timestamp'
    explained "no kernel trace" '"Name","Calls","TotalDurationNs","AverageNs"'
    explained "no kernel trace" '"Domain","Function","Start_Timestamp","End_Timestamp"'
    explained "no kernel trace" \
        'Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp'
    explained "without all of the columns" 'Kind,Agent_Id,Kernel_Id,Kernel_Name,Start_Timestamp'
    explained "list of GPUs" '"Node_Id","Logical_Node_Id","Agent_Type"'
    explained "rocprofv3's JSON" '{"rocprofiler-sdk-tool": [{"metadata": {}}]}'
    printf '\n\2\100%b' '\0' '\1' '\2' '\3' >unnamed
    refused unnamed "a Perfetto trace"
}

@test "other databases are told by their tables" {
    sqlite3 nvprof 'CREATE TABLE StringTable (value); CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start)'
    refused nvprof "nvprof, which is not supported"
    sqlite3 7_results.db 'CREATE TABLE rocpd_kernel_dispatch_0000_abcd (id)'
    refused 7_results.db "'rocpd convert -i 7_results.db --output-format csv'"
    sqlite3 other.db 'CREATE TABLE people (name)'
    refused other.db "an SQLite database, but no export of Nsight Systems"
    kstatctl backup own.db
    refused own.db "'kstatctl summary --db own.db'"
}

@test "a report beside its export is passed over, and one without is pointed out" {
    mkdir runs
    nsys_report | tee runs/a.nsys-rep >runs/b.nsys-rep
    run -1 kstatctl import runs
    contains "$output" "there is no trace in this folder"

    sqlite3 runs/a.sqlite "CREATE TABLE StringIds AS SELECT 1 id, 'k' value;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1 start, 2 end, 1 demangledName"
    refused runs/a.nsys-rep "runs/a.sqlite is there already"
    run -0 kstatctl import runs/a.*
    run -0 kstatctl import runs
    contains "$output" "runs/a.nsys-rep: skipped: it goes with runs/a.sqlite"
    contains "$output" "--output runs/b.sqlite runs/b.nsys-rep"
    same "$(values launches summary --job runs)" 1
}
