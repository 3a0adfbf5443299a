// Things to give to MLIR's printer, and a moment at which it cannot work.
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

struct ProbeOp : mlir::Op<ProbeOp> {
    using Op::Op;
    static llvm::StringRef getOperationName()
    {
        return "test.probe";
    }

    bool has(mlir::Type type, mlir::Type none)
    {
        mlir::Operation *plain = getOperation();
        mlir::Attribute name = plain->getName().getIdentifier();
        long number = 7, *to_number = &number;
        void *anything = &type;
        return type != none; // STOP handles
    }
};

static sem_t holding, released;
static volatile sig_atomic_t signals_caught;

static void count_signal(int)
{
    signals_caught = signals_caught + 1;
}

static ssize_t linger(void *, const char *, size_t size)
{
    sem_post(&holding);
    sem_wait(&released);
    sem_post(&released);
    return size;
}

// malloc_stats() writes to stderr with the lock taken.
static void *hold_mallocs_lock(void *)
{
    malloc_stats();
    return nullptr;
}

int main()
{
    mallopt(M_ARENA_MAX, 1);
    signal(SIGCHLD, count_signal);
    signal(SIGUSR1, count_signal);
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    mlir::OpBuilder builder(&context);
    mlir::OperationState state(builder.getUnknownLoc(), ProbeOp::getOperationName());
    ProbeOp probe(builder.create(state));
    probe.has(builder.getIntegerType(48), {});

    stderr = fopencookie(nullptr, "w", {nullptr, linger, nullptr, nullptr});
    setvbuf(stderr, nullptr, _IONBF, 0);
    sem_init(&holding, 0, 0);
    sem_init(&released, 0, 0);
    pthread_t holder;
    pthread_create(&holder, nullptr, hold_mallocs_lock, nullptr);
    sem_wait(&holding);
    sem_post(&released); // STOP locked
    pthread_join(holder, nullptr);

    bool has_child = waitpid(-1, nullptr, __WALL | WNOHANG) >= 0; // STOP unlocked
    probe->print(llvm::outs());
    llvm::outs() << "\n"
                 << (has_child ? "a" : "no") << " child, " << signals_caught << " signals\n";
}
