// The DAP server.
#pragma once

/** Serves one client until it disconnects or its input ends. Owns both descriptors. */
int irl_serve(int input, int output);
/** Serves each connection of this user's to a loopback @p port, in a process of its own. */
int irl_listen(int port);
