# From the repository's root: docker build -f docker/Dockerfile -t streamscore:0.1.0 .
FROM python:3.13-slim AS build
COPY . /src
RUN sh /src/docker/install.sh /opt/streamscore

FROM python:3.13-slim
COPY --from=build /opt/streamscore /opt/streamscore
RUN useradd --uid 10001 streamscore && install -d -o streamscore /models
USER 10001
EXPOSE 9464
ENTRYPOINT ["/opt/streamscore/start"]
CMD ["serve", "-c", "/etc/streamscore/config.yaml", "-m", "/models"]
