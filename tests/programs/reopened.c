#ifdef DECOY // another library of the same name, whose code is elsewhere
int before(int n)
{
    return n * n * n;
}
#endif

int visit(int round)
{
    int next = round + 1; // STOP visit
    return next;
}
