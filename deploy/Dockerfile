# From a clone: npm pack --pack-destination deploy && docker build --tag tfaas deploy
# See docs/platforms.md.

FROM node:22-bookworm-slim AS package
COPY tfaas-*.tgz /tmp/
RUN npm install --global --prefix /opt/tfaas --ignore-scripts /tmp/tfaas-*.tgz

# Gramine is part of the measurement, so another build of it cannot join the realm. Keep the images that you run.
FROM gramineproject/gramine:1.9-noble
COPY --from=package /usr/local/bin/node /usr/local/bin/node
COPY --from=package /opt/tfaas /opt/tfaas
RUN useradd --uid 10001 --user-group tfaas && install --directory --owner tfaas --group tfaas /srv/tfaas

ENV PATH=/opt/tfaas/bin:$PATH TFAAS_HOME=/srv/tfaas/home
USER 10001:10001
WORKDIR /srv/tfaas
EXPOSE 8080 8443 9090
ENTRYPOINT ["tfaas"]
CMD ["host", "start", "--foreground", "--data-dir", "/srv/tfaas/data", "--mode", "sgx", \
     "--listen", "0.0.0.0:8443", "--metrics", "0.0.0.0:9090"]
