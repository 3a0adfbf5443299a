# `make` builds ./geo against Debian's MLIR 19. For another: make MLIR=/usr/lib/llvm-22

MLIR = /usr/lib/llvm-19
CXXFLAGS = -g

# MLIR 22 deprecates OpBuilder::create, which is all that 19 has.
geo: geo.cc
	$(CXX) -std=c++17 $(CXXFLAGS) -Wno-deprecated-declarations -isystem "$(MLIR)/include" -o $@ $< \
		-L"$(MLIR)/lib" -Wl,--disable-new-dtags -Wl,-rpath,"$(MLIR)/lib" -lMLIR -lLLVM

.PHONY: clean
clean:
	rm -f geo
