tfaas_library(boundary)
target_link_libraries(boundary PUBLIC boundary-messages Threads::Threads)
