# `make` builds ./libmask.so against the TVM that scripts/setup installs. For another copy of
# TileLang's wheel and tvm-ffi: make WHEELS=FOLDER

WHEELS = $(HOME)/.cache/irlens/tvm-current
CXXFLAGS = -g

libmask.so: mask.cc
	$(CXX) -std=c++17 $(CXXFLAGS) -shared -fPIC -o $@ $< \
		-isystem "$(WHEELS)/tilelang/3rdparty/tvm/include" -isystem "$(WHEELS)/tvm_ffi/include" \
		-L"$(WHEELS)/tilelang/lib" -L"$(WHEELS)/tvm_ffi/lib" -ltvm_compiler -ltvm_runtime -ltvm_ffi

.PHONY: clean
clean:
	rm -f libmask.so
