# Build from the root of the checkout: docker build -f deploy/Dockerfile -t teamskill .

FROM mambaorg/micromamba:2.3.0 AS build
USER root
WORKDIR /source
COPY . .
RUN ./dev package \
    && mkdir /opt/teamskill \
    && tar -xzf build/teamskill-*.tar.gz -C /opt/teamskill --strip-components=1

# The package brings every library but glibc, so nothing is installed here.
FROM debian:12.11-slim
COPY --from=build /opt/teamskill /opt/teamskill
# For brokers that speak TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY deploy/teamskill-ready /usr/local/bin/
RUN useradd --uid 10001 --user-group --no-create-home teamskill \
    && install -d -o teamskill -g teamskill /var/lib/teamskill
ENV PATH=/opt/teamskill/bin:$PATH SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
USER 10001:10001
WORKDIR /var/lib/teamskill
EXPOSE 8080
ENTRYPOINT ["teamskill"]
CMD ["serve", "--listen=0.0.0.0:8080", "--state=/var/lib/teamskill"]
