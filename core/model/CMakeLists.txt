pt_folder(USES core/market kernels LINK OpenSSL::Crypto)
