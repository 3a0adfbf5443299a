// Loaded by late_host.c once it is running.
int late_entry(int half)
{
    return half * 2; // STOP late
}
